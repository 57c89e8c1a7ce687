"""Masks, class files, and what each mask value means."""
