"""Tables and pictures of a neuron's or a net's response to every combination of binary inputs."""
