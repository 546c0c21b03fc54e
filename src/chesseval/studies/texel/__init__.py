"""Texel tuning: hand-made features, weighed by a tapered model or by a CReLU network."""
