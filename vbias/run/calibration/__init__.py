"""Answerers of known behaviour, and how often each rule gets them right."""
