group: flymake
allow-eval: false
requires: [flymake]
init: |
  (defun find-teh (report &rest _)
    (let (found)
      (save-excursion
        (goto-char (point-min))
        (while (search-forward "teh" nil t)
          (push (flymake-make-diagnostic (current-buffer) (- (point) 3) (point) :error "Typo")
                found)))
      (funcall report found)))
  ;; By default Flymake asks for a wavy line, which few terminals have.
  (face-spec-set 'flymake-error '((t :inherit nil :underline t)))
  (switch-to-buffer "letter")
  (text-mode)
  (setq-local flymake-diagnostic-functions '(find-teh))
  (flymake-mode)
setup: An empty buffer has Flymake on, with a backend that takes "teh" for an error.
tests:
  - name: underline
    description: |
      Type "pour teh water". After a pause "teh" is underlined, and the words around it are
      not. Correct it to "the". Then no word is underlined.
