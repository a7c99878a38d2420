"""build the modality-conflict benchmark"""
