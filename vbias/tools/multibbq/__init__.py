"""score and export result trees in the MultiBBQ authors' format"""
