"""The dissertation: its published figures, its claims, and what is particular to its pages."""
