group: inline-image
display: graphical
allow-eval: false
files:
  cup.svg: |
    <svg xmlns="http://www.w3.org/2000/svg" width="64" height="48">
      <path d="M8 8h48l-8 36H16z" fill="#2e8b57"/>
    </svg>
  tea.org: |
    * Cups
    [[file:cup.svg]]
    A green one.
init: (find-file "~/tea.org")
setup: tea.org is open, and has a link to an image.
tests:
  - name: toggle
    description: |
      Press C-c C-x C-v. The image cup.svg is drawn in place of the link's text, between the
      heading and "A green one." The same keys bring the link's text back, and the image is gone.
