"""Backends. They know trials and replies, and no study."""
