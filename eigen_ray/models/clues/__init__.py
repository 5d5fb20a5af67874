"""Clues: small facts, such as "the caption has the word TOTAL", each with a learnt weight.

A clue is a rule that nobody had to write. Thousands are weighed at once, so each may be weak.
"""
