"""The items of one diagram together: kept in step with it, batched in a crowd, marked and picked."""
