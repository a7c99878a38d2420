title: vbias
author: the vbias contributors
copyright: "2026"
only_build_toc_files: true
execute:
  execute_notebooks: "off"
parse:
  myst_enable_extensions: [colon_fence, deflist]
html:
  use_multitoc_numbering: false
sphinx:
  config:
    # Jupyter Book's own list, less what the book does not use. Thebe's script fails on every page.
    extensions:
      [sphinx_togglebutton, sphinx_copybutton, myst_nb, jupyter_book, sphinx_external_toc,
       sphinx_comments, sphinx_design, sphinx_book_theme, vbias.report.builder]
    html_copy_source: false
    html_theme_options:
      home_page_in_toc: true
      navbar_persistent: []
      use_download_button: false
      use_fullscreen_button: false
      logo: {text: vbias}
    mathjax_path: no-mathjax.js
    myst_heading_anchors: 3
    nb_code_prompt_hide: hide code
    nb_code_prompt_show: show code
    nb_output_stderr: remove
