;;; screen-test.el --- The model sees and does what a person would  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Snapshots, keys, the mouse and checks, against a real child.

;;; Code:

(require 'support)

(defun screen-test-lines (steps &rest init)
  "Return the first window's lines after STEPS, in a child set up with INIT."
  (support-field (car (last (support-play steps :init init))) 'windows 0 'lines))

(support-deftest screen-snapshot-has-every-field
  (pcase-let ((`(,typed ,marked ,prefix ,_ ,prompt)
               (support-play '((type-text :text "ab\ncd") (send-keys :keys "C-SPC M-b")
                               (send-keys :keys "C-u C-x") (send-keys :keys "C-g")
                               (send-keys :keys "M-x forw")))))
    (should (equal (support-field typed 'selected-window) '((number . 0) (buffer . "work"))))
    (should (equal (mapcar (lambda (field) (support-field typed 'windows 0 field))
                           '(mode point lines cursor))
                   '("text-mode" 6 ("ab" "cd") ((row . 1) (column . 2)))))
    (should (string-match-p "\\*\\*.* work .*(Text)\\'"
                            (support-field typed 'windows 0 'mode-line)))
    (should (equal (support-field marked 'windows 0 'highlights 0 'text) "cd"))
    (should (equal (support-field prefix 'pending-keys) "C-u C-x"))
    (should (equal (support-field prompt 'minibuffer)
                   '((active . t) (prompt . "M-x ") (input . "forw") (lines "M-x forw"))))))

(support-deftest screen-bars-and-side-by-side-windows-are-told-apart
  (let ((result (car (support-play '((send-keys :keys "C-x 3"))
                                   :init '((tab-bar-mode) (insert "左 x")
                                           (setq tab-line-format "TABS"
                                                 header-line-format "HEAD"))))))
    (should (string-search "work" (support-field result 'tab-bar)))
    (dolist (window '(0 1))
      (should (equal (mapcar (lambda (field) (support-field result 'windows window field))
                             '(tab-line header-line lines cursor))
                     '("TABS" "HEAD" ("左 x") ((row . 0) (column . 4))))))))

(support-deftest screen-shows-overlays-and-hides-what-is-invisible
  (should (equal (screen-test-lines '((send-keys :keys "M-<"))
                                    '(insert "a" (propertize "secret" 'invisible t) "b \ufffd")
                                    '(overlay-put (make-overlay 1 2) 'after-string "[popup]"))
                 '("a[popup]b \ufffd"))))

(support-deftest screen-keeps-a-password-hidden
  (let ((result (cadr (support-play '((eval-elisp :code "(read-passwd \"Pw: \")")
                                      (type-text :text "abc")
                                      (send-keys :keys "RET"))))))
    (should (equal (support-field result 'minibuffer 'input) "***"))))

(support-deftest screen-keys-go-through-the-command-loop
  (should (equal (screen-test-lines
                  '((send-keys :keys "a C-f b <f3> x y <f4> <f4> RET do taxes")
                    (send-keys :keys "C-r x y RET C-RET C-u 3")
                    (run-command :command "forward-char")
                    (send-keys :keys "S-TAB"))
                  '(local-set-key [C-return] (lambda () (interactive) (sleep-for 0.2) (insert "!")))
                  '(local-set-key [backtab] (lambda () (interactive) (insert "?"))))
                 '("abxy!xy" "?do taxes"))))

(support-deftest screen-quit-key-quits-a-single-key-prompt
  (let ((results (support-play
                  '((run-command :command "pick") (send-keys :keys "C-g"))
                  :init '((defun pick () (interactive) (insert (read-char "Pick: ")))))))
    (should (equal (mapcar (lambda (result) (support-field result 'message)) results)
                   '("Pick:" "Quit")))
    (should-not (support-field (cadr results) 'errors))))

(support-deftest screen-typed-text-arrives-as-typed
  (random "typed text")
  (let* ((alphabet (vconcat (number-sequence ?\s ?~) "\néß語Ω😀\u00a0"))
         (texts (cl-loop repeat 12 collect
                         (concat (cl-loop repeat (1+ (random 300))
                                          collect (aref alphabet (random (length alphabet)))))))
         (take "(prog1 (substring-no-properties (buffer-string)) (erase-buffer))")
         (steps (seq-mapcat (lambda (text) `((type-text :text ,text) (eval-elisp :code ,take)))
                            texts))
         (results (support-play steps :init '((electric-indent-mode -1)))))
    (should (equal (cl-loop for (_ value) on results by #'cddr collect (read value)) texts))))

(support-deftest screen-errors-of-commands-timers-and-hooks-are-listed
  (let ((results (support-play
                  '((send-keys :keys "C-f a") (send-keys :keys "M-: C-f C-g")
                    (eval-elisp :code "(run-at-time 0 nil #'error \"Late\")")
                    (eval-elisp :code "(add-hook 'post-command-hook (lambda () (car 1)))")
                    (send-keys :keys "b c") (send-keys :keys "d")))))
    (should (equal (mapcar (lambda (result) (length (support-field result 'errors))) results)
                   '(1 1 1 0 1 0)))
    (should (string-search "Late" (support-field (nth 2 results) 'errors 0)))))

(support-deftest screen-eval-prints-cuts-and-returns-at-a-prompt
  (let ((results (support-play
                  '((eval-elisp :code "(setq print-length 1) (list (buffer-name) 2)")
                    (eval-elisp :code "(car 1)")
                    (eval-elisp :code "(+ 1")
                    (eval-elisp :code "(make-string 500000 ?語)")
                    (eval-elisp :code "(sit-for 0.4) 42")
                    (eval-elisp :code "(insert (read-string \"Name: \"))")
                    (send-keys :keys "Ada RET")))))
    (should (equal (support-statuses (cl-subseq results 1 3)) '("ERROR" "ERROR")))
    (should (string-prefix-p "(\"work\" 2)\n" (car results)))
    (should (= (string-search "… (cut)" (nth 3 results)) 2000))
    (should (string-prefix-p "42\n" (nth 4 results)))
    (should (equal (support-field (nth 6 results) 'windows 0 'lines) '("Ada")))))

(support-deftest screen-eval-that-prompts-returns-even-during-a-pause
  (let ((results (support-play '((run-command :command "linger")
                                 (eval-elisp :code "(read-string \"Name: \")"))
                               :init '((defun linger () (interactive) (sit-for 50))))))
    (should (equal (support-field (cadr results) 'minibuffer 'prompt) "Name: "))))

(support-deftest screen-eval-asks-in-the-minibuffer-at-first-and-after-a-click
  (let* ((ask '(eval-elisp :code "(yes-or-no-p \"Go on? \")"))
         (results (support-play `(,ask (send-keys :keys "no RET") (click :row 0 :column 0) ,ask))))
    (dolist (result (list (car results) (nth 3 results)))
      (should (equal (support-field result 'minibuffer 'prompt) "Go on? (yes or no) ")))))

(support-deftest screen-click-follows-a-button-and-sets-point
  (let ((results (support-play
                  '((click :text "Press") (click :row 0 :column 1) (click :text "Absent"))
                  :init '((setq header-line-format "Head") (insert "日本 ")
                          (insert-text-button "Press" 'follow-link t
                                              'action (lambda (_) (message "Pressed")))))))
    (should (equal (support-field (car results) 'message) "Pressed"))
    (should (equal (support-field (cadr results) 'windows 0 'point) 1))
    (should (string-prefix-p "ERROR" (nth 2 results)))))

(support-deftest screen-click-reaches-the-tab-bar
  (let ((results (support-play '((click :text "+") (eval-elisp :code "(length (tab-bar-tabs))"))
                               :init '((tab-bar-mode)))))
    (should (string-prefix-p "2\n" (cadr results)))))

(support-deftest screen-resize-wraps-anew
  (should (equal (screen-test-lines '((resize :width 20 :height 10)) '(insert (make-string 25 ?a)))
                 (list (concat (make-string 19 ?a) "\\") "aaaaaa"))))

(support-deftest screen-check-waits-while-idle-timers-run
  (let ((results (support-play
                  '((eval-elisp :code "(defvar ready nil)
                                       (run-with-idle-timer 0.4 nil #'set 'ready t)
                                       'set")
                    (check :expectation "ready" :elisp "ready" :timeout 60)))))
    (should (equal (support-statuses results) '("set" "HOLDS")))))

(support-deftest screen-failed-check-says-that-text-is-out-of-view
  (let ((results (support-play '((check :expectation "end" :shows "end" :timeout 0)
                                 (send-keys :keys "M->")
                                 (check :expectation "end" :shows "end"))
                               :init '((save-excursion (insert (make-string 60 ?\n) "end"))))))
    (should (string-search "Part of \"work\" is out of view" (car results)))))

(support-deftest screen-constant-lisp-is-no-evidence
  (let* ((constant '("t" "(progn (point) t)" "(= 1 1)" "(or (bobp) t)" "(let ((x 1)) (> x 0))"
                     "(cond (t 1))" "(with-current-buffer \"work\" 'yes)" "(if (bobp) 1 2)"
                     "(list (bobp))" "(eq (point) (point))" "(ignore-errors (= 1 1))"
                     "(condition-case nil (progn (search-forward \"x\") t) (error t))"
                     "(progn (search-forward \"x\" nil t) t)"))
         (real '("(ignore-errors (search-forward \"\") t)" "(progn (search-forward \"\") t)"
                 "(condition-case nil (progn (forward-char 9) nil) (error t))"
                 "(progn (unless (bobp) (error \"Moved\")) t)"
                 "(and (bobp) t)" "(let ((x (point))) (> x 0))"
                 "(let (ok) (when (bobp) (setq ok t)) ok)" "(equal (list (point)) '(1))"))
         (checks (mapcar (lambda (code) `(check :expectation "x" :elisp ,code :timeout 0))
                         `(,@constant "(not (car (point)))" ,@real))))
    (should (equal (support-statuses (support-play checks))
                   (append (make-list (length constant) "ERROR")
                           '("FAILS")
                           (make-list (length real) "HOLDS"))))))

(provide 'screen-test)
;;; screen-test.el ends here
