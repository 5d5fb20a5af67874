"""Each feature's speed through each interface, beside its peer in the same run."""
