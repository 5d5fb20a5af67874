"""From word scores to records, and the model folder that holds what was learnt."""
