"""Looking into a run: why a neuron fired, what a field holds, and exports."""
