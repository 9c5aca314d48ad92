"""The networks: three recurrent translators behind one interface, and chapter 6's word tagger."""
