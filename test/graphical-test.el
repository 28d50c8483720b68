;;; graphical-test.el --- Tests in an X frame  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; A real child draws on an Xvfb of its own.  These tests are skipped in an
;; Emacs without X and Cairo.

;;; Code:

(require 'support)

(defmacro graphical-test-deftest (name &rest body)
  "Define the test NAME, which evaluates BODY in a project with a graphical spec."
  (declare (indent 1) (debug t))
  `(support-deftest ,name
     (support-need-x)
     (support-spec "display: graphical" "width: 40" "height: 12")
     ,@body))

(defun graphical-test-look (&rest init)
  "Return the result of a look after the forms INIT."
  (car (support-play '((look)) :init init)))

(defun graphical-test-check (&rest evidence)
  "Return a call that checks EVIDENCE once."
  `(check :expectation "alive" :timeout 0 ,@evidence))

(defun graphical-test-popup (height)
  "Return the forms that open a child frame of HEIGHT pixels over the second row."
  `((insert "first row\nunder the popup\nthird")
    (with-current-buffer (get-buffer-create "popup")
      (insert-text-button "[Pick]" 'follow-link t 'action (lambda (_) (message "PICKED")))
      (insert "\nsecond")
      (goto-char 1)
      (setq mode-line-format nil))
    (let ((frame (make-frame (cons (cons 'parent-frame (selected-frame))
                                   '((left . 8) (top . 17) (internal-border-width . 0)
                                     (width . 9) (height text-pixels . ,height)
                                     (min-width . 1) (min-height . 1) (minibuffer) (visibility)
                                     (left-fringe . 0) (right-fringe . 0)
                                     (no-accept-focus . t) (no-focus-on-map . t)
                                     (background-color . "#ffe0a0"))))))
      (set-window-buffer (frame-root-window frame) "popup")
      (make-frame-visible frame))))

;;;; Text

(graphical-test-deftest graphical-text-is-what-was-drawn
  (let ((result (graphical-test-look
                 '(insert (propertize "Big" 'font-lock-face '(:height 2.0)) " "
                          (propertize "office" 'font-lock-face 'variable-pitch) " "
                          (propertize "raw" 'display "SHOWN") (propertize "secret" 'invisible t)
                          "\n\tПривет 日本\n\n" (make-string 42 ?a))
                 '(setq header-line-format "Head"))))
    (should (equal (support-field result 'windows 0 'lines)
                   `("Big office SHOWN" "        Привет 日本" ""
                     ,(concat (make-string 40 ?a) "\\") "aa")))
    (should (equal (support-field result 'windows 0 'header-line) "Head"))
    (should (equal (support-field result 'windows 0 'cursor) '((row . 4) (column . 2))))
    (should (equal (support-field result 'message) ""))))

(graphical-test-deftest graphical-no-space-is-invented-between-fonts-or-at-a-wrap
  (let ((result (graphical-test-look
                 '(let ((faces '((:height 0.5 :box 2) (:family "DejaVu Serif" :height 2.5 :box 1))))
                    (dolist (character (string-to-list "iW.mfl"))
                      (insert (propertize (string character) 'font-lock-face (car faces)))
                      (setq faces (reverse faces))))
                 '(insert "\nVie\u0323\u0302t" (propertize "-" 'display '(space :width 0.6)) "Nam\n"
                          (propertize "boxed" 'font-lock-face '(:box 4)) "\n"
                          (make-string 37 ?a) "日本"))))
    (should (equal (mapcar #'string-trim (support-field result 'windows 0 'lines))
                   `("iW.mfl" "Vie\u0323\u0302t Nam" "boxed"
                     ,(concat (make-string 37 ?a) "日\\") "本")))))

(graphical-test-deftest graphical-styles-are-evidence
  (should (equal (support-statuses
                  (support-play
                   (list (graphical-test-check :styled "defun" :face "font-lock-keyword-face")
                         (graphical-test-check :styled "tea" :face "font-lock-keyword-face")
                         '(send-keys :keys "C-SPC C-a")
                         (graphical-test-check :highlighted "last" :cursor_line "last"))
                   :init '((emacs-lisp-mode) (insert "(defun tea ())\nlast"))))
                 '("HOLDS" "FAILS" "Done" "HOLDS"))))

(graphical-test-deftest graphical-images-and-fringe-marks-are-named
  (let ((results
         (support-play
          (list (graphical-test-check :shows "fringe right-triangle beside two")
                (graphical-test-check :shows "fringe right-triangle beside one"))
          :init '((write-region "P1 2 2 1 0 0 1\n" nil "~/dots.pbm" nil 'quiet)
                  (insert "one ")
                  (insert-image (create-image (expand-file-name "~/dots.pbm") nil nil :scale 8))
                  (insert "\n" (propertize "!" 'display '(left-fringe right-triangle)) "two")))))
    (should (equal (support-field (car results) 'windows 0 'lines) '("one [image dots.pbm]" "two")))
    (should (equal (support-statuses results) '("HOLDS" "FAILS")))))

(graphical-test-deftest graphical-no-check-of-absence-overlooks-a-fringe-mark
  (let ((results
         (support-play
          (mapcar (lambda (evidence) (apply #'graphical-test-check evidence))
                  '((:hides "left fringe") (:hides "right-triangle") (:hides "fringe")
                    (:lacks "left fringe right-\\w+") (:shows "fringe") (:shows "right")
                    (:matches "fringe .* beside two") (:hides "right") (:lacks "right fringe")))
          :init '((insert "the left angle\n" (propertize "!" 'display '(left-fringe right-triangle))
                          "two")))))
    (should (string-search "as the mark \"left fringe right-triangle beside two" (car results)))
    (should (equal (support-statuses results)
                   '("FAILS" "FAILS" "FAILS" "FAILS" "FAILS" "FAILS" "HOLDS" "HOLDS" "HOLDS")))))

;;;; Frames above the main one

(graphical-test-deftest graphical-child-frame-covers-text-and-takes-a-click
  (let ((result (car (support-play '((click :text "Pick")) :init (graphical-test-popup 34)))))
    (should (equal (support-field result 'windows 0 'lines) '("first row" "          popup")))
    (should (equal (support-field result 'windows 1 'lines) '("[Pick]" "second")))
    (should (equal (support-field result 'windows 1 'floating) '((row . 1) (column . 0))))
    (should-not (support-field result 'windows 1 'highlights))
    (should (equal (support-field result 'message) "PICKED"))))

(graphical-test-deftest graphical-sliver-of-a-row-is-not-shown
  (should (equal (support-field (apply #'graphical-test-look (graphical-test-popup 22))
                                'windows 1 'lines)
                 '("[Pick]"))))

(graphical-test-deftest graphical-hover-highlights-and-opens-a-tooltip
  (let ((result (cadr (support-play
                       '((mouse :action "move" :text "here")
                         (check :expectation "tip" :shows "A tip" :highlighted "here"))
                       :init '((insert (propertize "here" 'help-echo "A tip" 'mouse-face 'highlight)
                                       " only"))))))
    (should (string-prefix-p "HOLDS" result))
    (should (equal (support-field result 'windows 1 'lines) '("A tip")))))

(graphical-test-deftest graphical-menus-and-dialogs-open-in-the-minibuffer
  (let ((results
         (support-play
          '((run-command :command "ask") (type-text :text "No\n")
            (run-command :command "pick") (type-text :text "s")
            (click :text "word" :button 3) (send-keys :keys "C-g") (send-keys :keys "<f10>"))
          :init '((context-menu-mode)
                  (menu-bar-mode)
                  (insert "word")
                  (defun ask ()
                    (interactive)
                    (message "Got %s" (x-popup-dialog t '("Sure?" ("Yes" . 1) ("No" . 2)))))
                  (defun steep () (interactive) (message "Steeped"))
                  (defun pick ()
                    (interactive)
                    (popup-menu '("Tea" ["Pour" ignore] ["Steep" steep])))))))
    (should (equal (support-field (nth 1 results) 'message) "Got 2"))
    (should (equal (support-field (nth 3 results) 'message) "Steeped"))
    (should (support-field (nth 4 results) 'minibuffer 'active))
    (should (support-field (nth 6 results) 'minibuffer 'active))))

;;;; Runs

(graphical-test-deftest graphical-frame-is-resized-and-restarted
  (let ((results (support-play '((resize :width 30 :height 10) (restart-emacs))
                               :init '((insert (make-string 32 ?a))))))
    (should (equal (cadr (support-field (car results) 'windows 0 'lines)) "aa"))
    (should (string-prefix-p "aaa" (car (support-field (cadr results) 'windows 0 'lines))))))

(graphical-test-deftest graphical-replay-misses-a-popup-that-is-gone
  (let ((popup (graphical-test-popup 34)))
    (support-expect (support-run :script `(((check :expectation "popup" :shows "[Pick]")
                                            ,@support-pass))
                                 :init popup :env '("LLM_TEST_MODE=record"))
                    0)
    (support-expect (support-run :init popup :env '("LLM_TEST_MODE=replay")) 0 "1 replayed")
    (support-expect (support-run :init (append popup '((make-frame-invisible (car (frame-list)))))
                                 :env '("LLM_TEST_MODE=replay"))
                    1 "[Pick]")))

(graphical-test-deftest graphical-pictures-reach-the-model-and-the-report-once
  (support-play '((screenshot) (look) (look)) :env '("LLM_TEST_REPORT_DIR=report"))
  (should (cl-some (lambda (request) (string-search "image/png;base64,iVBORw0KGgo" (cdr request)))
                   support-requests))
  (should (= (length (split-string (support-read "report/index.html") "iVBORw0KGgo")) 2)))

(graphical-test-deftest graphical-server-is-private-and-ends-with-a-killed-controller
  (let* ((note (expand-file-name "display"))
         server)
    (support-run
     :script '((sleep :seconds 60))
     :init `((write-region (getenv "DISPLAY") nil ,(concat note ".new") nil 'quiet)
             (rename-file ,(concat note ".new") ,note))
     :env (cons "DISPLAY=:nowhere" support-unconfined)
     :during (lambda (process)
               (support-wait (lambda () (file-exists-p note)))
               (let ((start (concat "Xvfb " (support-read note) " "))
                     (arguments (lambda (pid) (alist-get 'args (process-attributes pid) ""))))
                 (setq server (cl-find-if (lambda (pid)
                                            (string-search start (funcall arguments pid)))
                                          (list-system-processes)))
                 (should (string-match-p " -auth .* -nolisten tcp" (funcall arguments server))))
               (signal-process process 'SIGKILL)))
    (let ((support-wait-seconds 20))
      (support-wait (lambda () (not (support-alive-p server)))))))

(support-deftest graphical-missing-xvfb-is-named
  (support-spec "display: graphical")
  (support-expect (support-run :script (list support-proven) :env '("PATH=/nowhere"))
                  1 "Install the package xvfb"))

(provide 'graphical-test)
;;; graphical-test.el ends here
