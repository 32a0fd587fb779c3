"""Metrics, intervals, calibration and reports."""
