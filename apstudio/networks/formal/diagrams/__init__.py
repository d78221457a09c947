"""Tables and pictures of what a neuron or a net does for every input."""
