format: jb-book
root: book/welcome
parts:
  - caption: Before you start
    chapters:
      - file: notebooks/00-primer
  - caption: I. One vector
    chapters:
      - file: notebooks/01-encoder-decoder
      - file: notebooks/02-bottleneck
  - caption: II. Between two sequences
    chapters:
      - file: notebooks/03-context-vectors
      - file: notebooks/04-bahdanau
      - file: notebooks/05-luong
  - caption: III. Within one sequence
    chapters:
      - file: notebooks/06-self-attention
      - file: notebooks/07-why-self
  - caption: Reference
    chapters:
      - file: book/notation
      - file: book/glossary
      - file: book/results
      - file: book/data
      - file: book/commands
      - file: book/api
      - file: book/troubleshooting
      - file: book/bibliography
