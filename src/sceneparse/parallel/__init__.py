"""Cores, threads, and the processes that torchrun starts."""
