"""AlphaVile: policy and value networks in the manner of AlphaZero, and their inputs."""
