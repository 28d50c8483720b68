;;; llm-test-accept.el --- Follow an intended change  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; The module replays the tests, and works out what each answer would write.
;; This file shows its questions, and reads the keys.

;;; Code:

(require 'llm-test-listing)

(defun llm-test--accept-options ()
  "Return the module's plist of options for a pass."
  `( :kind "accept" :is-batch ,noninteractive :stops-on-sigint ,noninteractive
     :editor ,(or (llm-test--getenv "VISUAL") (llm-test--getenv "EDITOR"))
     ,@(llm-test--run-options)))

(defun llm-test--accept-insert (text)
  "Add TEXT to this buffer, and show it."
  (let ((inhibit-read-only t)
        (start (goto-char (point-max))))
    (insert text "\n")
    (when-let* ((window (and (not (string-empty-p text)) (get-buffer-window nil t))))
      (set-window-point window (point-max))
      (unless (pos-visible-in-window-p (point-max) window)
        (set-window-start window start)))))

(defun llm-test--accept-interactively ()
  "Take a pass over the specs that this buffer is about."
  (save-some-buffers)
  (let* ((folders (llm-test--folders-here nil))
         (names (seq-mapcat #'llm-test--register-again folders))
         (listing (get-buffer-create "*llm-test accept*"))
         place)
    (with-current-buffer listing
      (setq default-directory (llm-test--project-of (car folders)))
      (llm-test-listing-mode)
      (use-local-map (make-composed-keymap nil (current-local-map)))
      (local-set-key [remap recompile] #'llm-test-accept)
      (font-lock-add-keywords nil '(("^  - .*" 0 'warning) ("^  \\+ .*" 0 'success)))
      (display-buffer listing)
      (llm-test--show-listing "Failing checks" nil "")
      (llm-test--list
       #'llm-test--accept-options names
       (lambda (kind value)
         (pcase kind
           ("progress" (llm-test--say-progress value))
           ("finding" (llm-test--accept-insert (plist-get value :text)))
           ("prompt" (let ((key (read-char-choice (concat (plist-get value :line) " ")
                                                  (append (plist-get value :keys) nil))))
                       (setq place (and (eq key ?e) (plist-get value :script)))
                       (llm-test--accept-insert (format "%s %c" (plist-get value :line) key))
                       (string key)))))
       (lambda (ending)
         (llm-test--accept-insert (plist-get ending :text))
         (message "%s" (car (last (split-string (plist-get ending :text) "\n")))))))
    (when place
      (llm-test--visit-line (aref place 0) (aref place 1)))))

;;;###autoload
(defun llm-test-accept ()
  "Replay the tests, and ask what to do about each check that fails.
One key writes what stands there now into the check.
In batch, the answers come from standard input, and Emacs exits with status 0
if all tests are green at the end, or else with 1."
  (interactive)
  (if noninteractive
      (llm-test--list-in-batch #'llm-test--accept-options)
    (llm-test--accept-interactively)))

(provide 'llm-test-accept)
;;; llm-test-accept.el ends here
