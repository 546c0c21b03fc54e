"""The forward and backward passes of common layers, compiled for a CPU. They skip the zeros."""
