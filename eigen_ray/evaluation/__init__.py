"""Scoring records against labels."""
