"""The few things that all parts share. Nothing here imports another part."""
