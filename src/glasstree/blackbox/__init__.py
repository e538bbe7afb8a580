"""Every kind of model behind one small protocol: rows in, labels out."""
