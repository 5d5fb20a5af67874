"""Getting labels: which documents are worth the time, and the way to Label Studio and back."""
