"""Faster ways to compute the networks' layers."""
