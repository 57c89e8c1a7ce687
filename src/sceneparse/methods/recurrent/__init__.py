"""One small network, applied to its own output."""
