format: jb-book
root: book/welcome
parts:
  - caption: Methods
    chapters:
      - file: book/lag-spaces
      - file: book/generalisation
      - file: book/naive-generalisation
      - file: book/erd
      - file: book/delta-test
  - caption: Experiments
    chapters:
      - file: book/henon
      - file: book/fraser
      - file: book/fmri
      - file: book/elimination
  - caption: Practice
    chapters:
      - file: book/recommended
      - file: book/background
      - file: book/forecasts
      - file: book/several-inputs
      - file: book/your-own-data
      - file: book/comparison
  - caption: Reference
    chapters:
      - file: book/scorecard
      - file: book/api
      - file: book/core
      - file: book/layouts
      - file: book/glossary
      - file: book/bibliography
      - file: book/contributing
