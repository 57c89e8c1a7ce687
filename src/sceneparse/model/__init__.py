"""A trained model: its file, and the objects that users hold."""
