"""The runtime of coders and fields: their arrays and synapses, the masks of names, and the clock."""
