"""Design, run and debug associative-projective neural structures."""
