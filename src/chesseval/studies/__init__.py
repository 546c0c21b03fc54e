"""What is particular to each of the four companion studies."""
