"""Describing, driving and recording the chains."""
