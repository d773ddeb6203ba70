"""The Wow! experiment: can a statistical parser learn a rule that counts words?"""
