"""Scores candidate repairs."""
