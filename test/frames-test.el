;;; frames-test.el --- Daemons, clients and several frames  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Frames open as `emacsclient' opens them, and keys go where the focus is.

;;; Code:

(require 'support)

(support-deftest frames-the-first-looks-like-a-clients
  (support-holds '((check :expectation "client"
                          :elisp "(memq (frame-parameter nil 'client) server-clients)")
                   (eval-elisp :code "(server-start)")
                   (type-text :text "still here") (check :expectation "kept" :shows "still here"))))

(defun frames-test-daemon (&rest lines)
  "Set a daemon up with the spec's LINES, and see it get its frame afterwards."
  (apply #'support-spec "daemon: true" lines)
  (support-holds
   '((check :expectation "order"
            :elisp "(equal (reverse seen) '((init nil) (after-init nil) (frame t)))")
     (restart-emacs) (type-text :text "again") (check :expectation "restarted" :shows "again"))
   :init '((defvar seen nil)
           (defun note (event) (push (list event (display-color-p)) seen))
           (note 'init)
           (add-hook 'after-init-hook (lambda () (note 'after-init)))
           (add-hook 'server-after-make-frame-hook (lambda () (note 'frame))))))

(support-deftest frames-a-daemon-is-set-up-before-its-terminal-frame
  (frames-test-daemon))

(support-deftest frames-a-daemon-is-set-up-before-its-x-frame
  (support-need-x)
  (frames-test-daemon "display: graphical"))

(support-deftest frames-a-daemon-outlives-its-last-frame
  (support-spec "daemon: true")
  (let ((results (support-play '((send-keys :keys "C-x C-c") (type-text :text "lost") (open-frame)
                                 (type-text :text "back")
                                 (check :expectation "it" :shows "back")))))
    (should (equal (support-statuses results) '("Done" "ERROR" "Done" "Done" "HOLDS")))
    (should (string-search "open-frame" (nth 1 results)))))

(defun frames-test-two (display)
  "Type in two frames, of which the second is on DISPLAY.  Return the results."
  (support-holds `((open-frame :display ,display) (send-keys :keys "C-x b far RET")
                   (type-text :text "second") (check :expectation "second" :shows "second")
                   (focus :frame 0) (type-text :text "first")
                   (check :expectation "first" :shows "first" :hides "second")
                   (focus :frame 1) (send-keys :keys "<left> C-x 5 0")
                   (type-text :text "!") (check :expectation "back" :shows "first!"))))

(support-deftest frames-each-terminal-has-its-own-screen
  (let ((results (frames-test-two "terminal")))
    (should (equal (mapcar (lambda (frame) (mapcar (lambda (key) (alist-get key frame))
                                                   '(number buffer display)))
                           (support-field (nth 3 results) 'frames))
                   '((0 "work" "terminal") (1 "far" "terminal"))))
    (should-not (support-field (car (last results)) 'frames))))

(support-deftest frames-x-opens-either-kind
  (support-need-x)
  (support-spec "display: graphical")
  (dolist (display '("graphical" "terminal"))
    (should (equal (support-field (car (frames-test-two display)) 'frames 1 'display) display))))

(support-deftest frames-open-when-confined
  (support-need-landlock 2)
  (support-need-x)
  (support-spec "display: graphical" "daemon: true" "now: 2031-03-04 09:00")
  (support-holds '((open-frame :display "terminal") (paste :text "pasted") (focus :away t)
                   (focus :frame 0) (skip-time :seconds 3600)
                   (check :expectation "all" :shows "pasted"
                          :elisp "(equal (format-time-string \"%H\") \"10\")"))
                 :env '("LLM_TEST_CONFINE=1")))

(support-deftest frames-keys-stay-where-the-focus-is
  (support-need-x)
  (support-spec "display: graphical")
  (support-holds
   '((send-keys :keys "C-x 5 b far RET") (check :expectation "new frame" :shows "far")
     (focus :frame 0) (send-keys :keys "<f5> A <f6> B")
     (check :expectation "only the second key has moved"
            :elisp "(equal (mapcar (lambda (name) (with-current-buffer name (buffer-string)))
                                   '(\"work\" \"far\"))
                           '(\"A\" \"B\"))"))
   :init (list (support-on-key '(select-window (get-buffer-window "far" t)))
               (support-on-key '(select-frame-set-input-focus
                                 (window-frame (get-buffer-window "far" t)))
                               [f6]))))

(support-deftest frames-a-second-one-on-the-terminal-is-listed
  (let ((results (support-holds '((send-keys :keys "C-x 5 b far RET") (focus :frame 0)
                                  (type-text :text "here")
                                  (check :expectation "first" :shows "here" :hides "far")))))
    (should (equal (support-field (car results) 'frames 1 'buffer) "far"))))

(support-deftest frames-bad-requests-are-errors
  (let ((results (support-play '((focus :frame 1) (focus) (focus :frame 0 :away t)
                                 (open-frame :display "graphical") (open-frame :display "web")))))
    (should (equal (support-statuses results) (make-list 5 "ERROR")))
    (should (string-search "There is no frame 1; the only one is 0" (nth 0 results)))
    (should (string-search "needs `display: graphical`" (nth 3 results)))))

(support-deftest frames-a-hook-that-breaks-the-client-is-told
  (let ((results (support-play '((open-frame) (type-text :text "on")
                                 (check :expectation "goes on" :shows "on"))
                               :init '((add-hook 'before-make-frame-hook
                                                 (lambda () (error "No frames today")))))))
    (should (equal (support-statuses results) '("ERROR" "Done" "HOLDS")))
    (should (string-search "No frames today" (car results)))))

(support-deftest frames-clients-end-with-a-killed-controller
  (let ((file (expand-file-name "client")))
    (support-run
     :script `((open-frame)
               (eval-elisp :code ,(prin1-to-string
                                   `(let ((client (get-process " llm-test-emacsclient")))
                                      (write-region (format "%d\n" (process-id client))
                                                    nil ,file))))
               (sleep :seconds 60))
     :env support-unconfined
     :during (lambda (controller)
               (support-wait (lambda () (and (file-exists-p file)
                                             (string-suffix-p "\n" (support-read file)))))
               (should (support-alive-p (read (support-read file))))
               (signal-process controller 'SIGKILL)))
    (let ((support-wait-seconds 60))
      (support-wait (lambda () (not (support-alive-p (read (support-read file)))))))))

(provide 'frames-test)
;;; frames-test.el ends here
