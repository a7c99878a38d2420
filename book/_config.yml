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
