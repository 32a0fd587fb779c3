"""Sarcasm and irony detection in English and Arabic."""
