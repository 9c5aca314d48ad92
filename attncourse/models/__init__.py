"""The networks: three recurrent translators and a Transformer behind one interface, and chapter 6's word tagger."""
