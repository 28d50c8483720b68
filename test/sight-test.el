;;; sight-test.el --- Colours, the mouse and ESC  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Checks see styles, and the mouse works as a person's, in a real child.

;;; Code:

(require 'support)

(defun sight-test-statuses (init &rest evidence)
  "Return the status of a check for each plist of EVIDENCE, after the forms INIT."
  (support-statuses
   (support-play (mapcar (lambda (plist) `(check :expectation "alive" :timeout 0 ,@plist)) evidence)
                 :init init)))

(defun sight-test-insert (text face)
  "Return a form that inserts TEXT in FACE, and a space."
  `(insert (propertize ,text 'font-lock-face ',face) " "))

(defconst sight-test-rows
  '((dotimes (n 99) (insert (format "row%02d here\n" n))) (goto-char 1))
  "Forms that fill the buffer with numbered rows.")

(defun sight-test-values (steps &rest init)
  "Return the values of the `eval-elisp' calls among STEPS, after INIT."
  (cl-loop for step in steps
           for result in (support-play steps :init (append sight-test-rows init))
           when (eq (car step) 'eval-elisp) collect (read result)))

(defconst sight-test-region
  '(eval-elisp :code "(and (use-region-p)
                           (buffer-substring-no-properties (region-beginning) (region-end)))")
  "A call whose value is the text of the region.")

;;;; Styles

(defun sight-test-each-display (function)
  "Call FUNCTION with a spec for a narrow terminal, and with one for an X frame."
  (dolist (display (if (fboundp 'x-export-frames) '("terminal" "graphical") '("terminal")))
    (support-spec (concat "display: " display) "width: 40" "height: 20")
    (ert-info (display) (funcall function))))

(defun sight-test-all-shown (init &rest texts)
  "Fail unless, after the forms INIT, each of TEXTS shows and does not hide."
  (should (equal (apply #'sight-test-statuses init
                        (mapcan (lambda (text) `((:hides ,text) (:shows ,text))) texts))
                 (mapcan (lambda (_) (list "FAILS" "HOLDS")) texts))))

(support-deftest sight-text-of-any-script-is-shown-as-it-reads
  (let ((texts '("สวัสดี" "नमस्ते दुनिया" "cafe\u0301" "❤\ufe0f ok" "a שָׁלוֹם עולם 12" "مرحبا")))
    (sight-test-each-display
     (lambda ()
       (apply #'sight-test-all-shown `((insert ,(string-join texts "\n"))) "caf\u00e9" texts)))))

(support-deftest sight-wrapped-text-is-shown-however-it-is-wrapped
  (sight-test-each-display
   (lambda ()
     (let ((filler (make-string 34 ?.)))
       (sight-test-all-shown
        `((visual-line-mode)
          (insert ,filler " one seventeen\n" ,filler "Supercalifragilistic\n"
                  (propertize ,(concat filler "Antidisestablishment") 'wrap-prefix "> "))
          (select-window (split-window))
          (switch-to-buffer "other")
          (setq buffer-display-table (make-display-table))
          (set-display-table-slot buffer-display-table 'wrap ?~)
          (insert ,filler "Floccinaucinihil\nup\ndown"))
        "one seventeen" "Supercalifragilistic" "Antidisestablishment" "Floccinaucinihil")))))

(support-deftest sight-look-lists-each-attribute
  (let ((result (car (support-play
                      '((look))
                      :init (list (sight-test-insert "a" '(:weight bold :strike-through t))
                                  (sight-test-insert "b" '(:slant italic :underline t))
                                  (sight-test-insert "c" '(:inverse-video t))
                                  (sight-test-insert "d" '(:foreground "#d02040"
                                                                       :background "#102030")))))))
    (should (equal (mapcar (lambda (run) (alist-get 'style run))
                           (support-field result 'windows 0 'styles))
                   `(,(if (< emacs-major-version 29) "bold" "bold, strike-through")
                     "italic, underline" "inverse" "foreground #d02040, background #102030")))))

(support-deftest sight-face-is-what-it-looks-like-now
  (should (equal (sight-test-statuses
                  `((defface flat '((t :weight normal)) "")
                    (defface swapped '((t :inverse-video t :foreground "#d02040"
                                          :background "#102030"))
                      "")
                    (load-theme 'wombat)
                    ,(sight-test-insert "word" 'font-lock-keyword-face)
                    ,(sight-test-insert "back" 'swapped)
                    (insert "rest"))
                  '(:styled "word" :face "font-lock-keyword-face" :plain "rest")
                  '(:styled "back" :face "swapped")
                  '(:styled "rest" :face "swapped")
                  '(:styled "word" :face "font-lock-string-face")
                  '(:styled "rest" :face "flat")
                  '(:styled "rest" :face "no-such-face"))
                 '("HOLDS" "HOLDS" "FAILS" "FAILS" "ERROR" "ERROR"))))

(support-deftest sight-face-among-more-attributes-must-have-been-applied
  (sight-test-each-display
   (lambda ()
     (let ((texts '("other" "merged" "heir" "overlaid" "shown" "before" "in the bar" "echoed")))
       (should (equal (apply #'sight-test-statuses
                             `((defface pk-done '((t :weight bold)) "")
                               (defface pk-heir '((t :inherit pk-done :foreground "red")) "")
                               (defun pk-both (text) (propertize text 'face '(pk-done underline)))
                               ,(sight-test-insert "other" 'error)
                               ,(sight-test-insert "merged" '(underline pk-done))
                               ,(sight-test-insert "heir" 'pk-heir)
                               ,(sight-test-insert "overlaid" 'underline)
                               (overlay-put (make-overlay (- (point) 9) (1- (point)))
                                            'face 'pk-done)
                               (insert "\n" (propertize "x" 'display (pk-both "shown")) " ")
                               (overlay-put (make-overlay (point) (point))
                                            'before-string (pk-both "before"))
                               (setq mode-line-format (pk-both "in the bar"))
                               (message "%s" (pk-both "echoed")))
                             (mapcar (lambda (text) (list :styled text :face "pk-done")) texts))
                      (cons "FAILS" (make-list 7 "HOLDS"))))))))

(support-deftest sight-theme-is-told-as-a-change-of-styles
  (let ((results (support-play '((eval-elisp :code "(set-face-foreground 'default \"#102030\")")
                                 (look)))))
    (should (string-search "Only styles changed" (car results)))
    (should (equal (support-field (cadr results) 'plain-style) "foreground #102030"))))

(support-deftest sight-stars-that-org-hides-are-not-shown
  (should (equal (sight-test-statuses
                  '((setq org-hide-leading-stars t) (insert "* A\n*** B") (org-mode))
                  '(:matches "^  \\* B$") '(:shows "** B"))
                 '("HOLDS" "FAILS"))))

(support-deftest sight-strict-screens-see-colour-and-other-tests-do-not
  (let ((run (lambda (mode color)
               (support-run :script (list support-proven) :env (list (concat "LLM_TEST_MODE=" mode))
                            :init (list '(text-mode)
                                        (sight-test-insert "word" `(:foreground ,color)))))))
    (support-spec "strict-screens: true")
    (support-expect (funcall run "record" "#d02040") 0 "Recorded")
    (support-expect (funcall run "replay" "#20d040") 1 "- style, foreground #d02040: word")
    (support-spec)
    (support-expect (funcall run "replay" "#20d040") 0 "0 drifted")))

;;;; The mouse

(defmacro sight-test-mouse (name &rest body)
  "Define two tests for NAME.  In BODY, `mode' is a form for how the mouse comes."
  (declare (indent 1))
  `(progn ,@(mapcar (pcase-lambda (`(,suffix . ,switch))
                      `(support-deftest ,(intern (format "sight-%s-%s" name suffix))
                         (let ((mode '(xterm-mouse-mode ,switch))) ,@body)))
                    '((as-events . -1) (as-bytes . 1)))))

(sight-test-mouse double-and-triple-click
  (should (equal (sight-test-values `((click :text "row03") (click :text "row03") ,sight-test-region
                                      (click :text "row05" :count 2) ,sight-test-region
                                      (click :text "row07" :count 3) ,sight-test-region)
                                    mode)
                 '(nil "row05" "row07 here\n"))))

(sight-test-mouse other-buttons
  (should (equal (sight-test-values `((click :text "row01") (click :text "row02" :button 3)
                                      ,sight-test-region)
                                    mode)
                 '("row01 here\n"))))

(sight-test-mouse drag-with-a-look-on-the-way
  (should (equal (sight-test-values `((mouse :action "press" :text "row01")
                                      (mouse :action "move" :row 1 :column 3) ,sight-test-region
                                      (mouse :action "release" :row 2 :column 3) ,sight-test-region)
                                    mode)
                 '("row" "row01 here\nrow"))))

(sight-test-mouse wheel
  (let ((start '(eval-elisp :code "(> (window-start) 1)")))
    (should (equal (sight-test-values `((mouse :action "wheel-down") ,start
                                        (mouse :action "wheel-up") (mouse :action "wheel-up")
                                        ,start)
                                      mode '(mouse-wheel-mode))
                   '(t nil)))))

(sight-test-mouse menu-bar
  (should (equal (sight-test-values '((click :text "File") (click :text "New Window Below")
                                      (eval-elisp :code "(count-windows)"))
                                    mode)
                 '(2))))

(support-deftest sight-held-button-follows-no-link-however-quick-the-test-is
  (should (equal (sight-test-values
                  '((mouse :action "press" :text "Link") (mouse :action "release")
                    (eval-elisp :code "followed") (click :text "Link")
                    (eval-elisp :code "followed"))
                  '(defvar followed nil)
                  '(insert-text-button "Link" 'follow-link t
                                       'action (lambda (_) (setq followed t))))
                 '(nil t))))

(support-deftest sight-mouse-is-bytes-to-code-that-reads-raw-events
  (should (equal (sight-test-values '((click :text "row01") (eval-elisp :code "first-read"))
                                    '(xterm-mouse-mode)
                                    '(local-set-key [down-mouse-1]
                                                    (lambda ()
                                                      (interactive)
                                                      (setq first-read (read-event)))))
                 '(27))))

(support-deftest sight-escape-is-followed-by-a-pause
  (should (equal (sight-test-values '((send-keys :keys "<f5> ESC j") (eval-elisp :code "alone"))
                                    '(local-set-key [f5] (lambda ()
                                                           (interactive)
                                                           (read-event)
                                                           (setq alone (sit-for 0.01)))))
                 '(t))))

(support-deftest sight-style-that-holds-at-one-of-two-places-says-so
  (let ((results (support-play '((check :expectation "a" :styled "knot" :style "bold")
                                 (check :expectation "b" :styled "knot-" :style "bold"))
                               :init '((insert (propertize "knot-" 'font-lock-face 'bold))
                                       (insert "knot")))))
    (should (string-prefix-p "HOLDS. \"knot\" also stands elsewhere" (car results)))
    (should (string-prefix-p "HOLDS\n" (cadr results)))))

(provide 'sight-test)
;;; sight-test.el ends here
