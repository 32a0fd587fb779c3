"""Normalising English and Arabic, and turning it into token ids."""
