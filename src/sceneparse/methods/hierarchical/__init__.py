"""Features pooled over superpixels, and labelled through random parse trees."""
