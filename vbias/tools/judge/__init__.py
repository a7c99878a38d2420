"""audit your own vision judge, or label images with it"""
