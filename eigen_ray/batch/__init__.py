"""Many documents at a time: listing inputs, the steps they pass through, and outputs.

Nothing here knows Ray. A step maps one Arrow table to another, wherever it is run.
"""
