site_name: Foothill
site_description: Programs written for Ascend NPUs, on an ordinary CPU
site_dir: build/site
strict: true
use_directory_urls: false # so that the pages can also be read from a folder, without a server
hooks: [tools/manual_site.py]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.indexes, navigation.top, search.highlight]

plugins: [search]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
