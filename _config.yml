title: Choosing the lags of a time series
author: the lagtools authors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", "**/.*"]

# The notebooks are committed executed, and `make test` proves that their outputs are current.
execute:
  execute_notebooks: "off"

parse:
  # Only what JupyterLab renders too.
  myst_enable_extensions: [dollarmath]

sphinx:
  recursive_update: true
  local_extensions:
    book_extension: tools
  config:
    # The whole list, to leave out Jupyter Book's sphinx_thebe: it raises a script error on every page.
    extensions:
      - book_extension
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - sphinx-mathjax-offline
    autodoc_member_order: bysource
    autodoc_typehints: none
    copybutton_exclude: .linenos, .gp, .go
    default_role: literal
    html_css_files: [book.css]
    html_js_files: [book.js]
    html_search_scorer: tools/search_scorer.js
    html_static_path: [book/_static]
    html_theme_options:
      # Without this, phones get a dead menu button and desktops a second search box.
      navbar_persistent: []
    # With myst_mathjax_classes, this renders $...$ in a DataFrame, as JupyterLab does.
    mathjax3_config:
      tex:
        inlineMath: [['\(', '\)'], ["$", "$"]]
    myst_mathjax_classes: tex2jax_process|mathjax_process|math|text_html
    myst_heading_anchors: 3
    myst_heading_slug_func: book_extension.make_anchor
    napoleon_use_ivar: true
    napoleon_use_rtype: false
    # Tables, lists and displayed equations in say(), which plain CommonMark lacks.
    nb_render_markdown_format: myst
    nb_code_prompt_hide: Hide the code
    nb_code_prompt_show: Show the code
