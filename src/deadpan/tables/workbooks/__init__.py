"""Workbooks: XLSX in and out, XLS and ODS in."""
