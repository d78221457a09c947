"""The runtime of coders and fields: their arrays, memories, masks and clock."""
