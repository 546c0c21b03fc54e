"""Beyond the dissertation: what makes an evaluator strong, and the champion."""
