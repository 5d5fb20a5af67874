"""The models that score words: fixed voting, the CAGE aggregator, and the layout tagger."""
