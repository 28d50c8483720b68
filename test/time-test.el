;;; time-test.el --- Skipped time, and slow commands  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; `skip-time' runs what falls due, and `faster_than' notices a lag.

;;; Code:

(require 'support)

(defun time-test-order ()
  "Skip past timers of both kinds, and return the results."
  (support-holds
   '((send-keys :keys "<f5>") (skip-time :seconds 1500)
     (check :expectation "in order" :shows "one idle two" :hides "late")
     (skip-time :seconds 600) (check :expectation "the rest" :shows "two late"))
   :init (list (support-on-key '(progn (run-at-time 2000 nil #'insert "late")
                                       (run-at-time 1200 nil #'insert "two ")
                                       (run-with-idle-timer 900 nil #'insert "idle ")
                                       (run-at-time 600 nil #'insert "one "))))))

(support-deftest time-without-now-moves-timers-and-says-so
  (should (string-search "not the clock" (nth 1 (time-test-order)))))

(support-deftest time-under-now-moves-timers-with-the-clock
  (support-spec "now: 2031-03-04 09:00")
  (should-not (string-search "not the clock" (nth 1 (time-test-order)))))

(support-deftest time-a-timer-sees-the-time-at-which-it-is-due
  (support-spec "now: 2031-03-04 23:00")
  (support-holds '((skip-time :seconds 7200) (check :expectation "due" :shows "2031-03-04 23:30")
                   (restart-emacs)
                   (check :expectation "kept" :elisp "(equal (format-time-string \"%d\") \"05\")"))
                 :init '((run-at-time "23:30" nil
                                      (lambda () (insert (format-time-string "%F %R")))))))

(support-deftest time-a-key-begins-idleness-anew
  (support-holds '((skip-time :seconds 800) (type-text :text "key") (skip-time :seconds 800)
                   (check :expectation "not yet" :hides "idle")
                   (skip-time :seconds 101) (check :expectation "now" :shows "keyidle"))
                 :init '((run-with-idle-timer 900 t #'insert "idle"))))

(support-deftest time-a-repeating-timer-runs-each-time-up-to-a-bound
  (let ((results (support-holds '((skip-time :seconds 3630)
                                  (check :expectation "each" :elisp "(= pk-runs 6)")
                                  (skip-time :seconds 31536000)
                                  (check :expectation "bounded" :elisp "(< 3600 pk-runs 3620)"))
                                :init '((defvar pk-runs 0)
                                        (run-at-time 600 600
                                                     (lambda () (setq pk-runs (1+ pk-runs))))))))
    (should-not (string-search "at most" (nth 0 results)))
    (should (string-search "at most 3600 times" (nth 2 results)))))

(support-deftest time-an-error-in-a-skipped-timer-counts
  (should (support-field (car (support-play '((skip-time :seconds 901))
                                            :init '((run-at-time 900 nil #'error "Too late"))))
                         'errors)))

(support-deftest time-that-cannot-pass-is-an-error
  (should (equal (support-statuses (support-play '((skip-time :seconds 0) (skip-time :seconds -5)
                                                   (skip-time :seconds 4e7) (skip-time))))
                 (make-list 4 "ERROR"))))

(support-deftest time-a-freeze-fails-a-limit-and-gets-a-remark
  (let ((results (support-play '((check :expectation "it" :faster_than 1)
                                 (send-keys :keys "<f5>") (check :expectation "it" :faster_than 0.5)
                                 (send-keys :keys "a") (check :expectation "it" :faster_than 30))
                               :init (list (support-on-key '(sleep-for 3))))))
    (should (string-prefix-p "ERROR: `faster_than` needs an action" (nth 0 results)))
    (should (string-search "Emacs was busy for" (nth 1 results)))
    (should (equal (support-statuses (list (nth 2 results) (nth 4 results))) '("FAILS" "HOLDS")))))

(support-deftest time-without-now-keeps-whole-minutes-and-the-idle-time
  (support-holds
   '((send-keys :keys "<f5>") (skip-time :seconds 610)
     (check :expectation "each minute" :elisp "(<= 10 pk-runs 11)")
     (check :expectation "idle" :rows ["idle 100, idle 300,"])
     (send-keys :keys "RET") (skip-time :seconds 150)
     (check :expectation "anew" :rows ["idle 100,"]))
   :init `((defvar pk-runs 0)
           (defun pk-tell ()
             (insert (format "idle %d, " (* 50 (round (float-time (current-idle-time)) 50)))))
           (run-with-idle-timer
            100 t (lambda ()
                    (pk-tell)
                    (run-with-idle-timer (time-add (current-idle-time) 200) nil #'pk-tell)))
           ,(support-on-key '(run-at-time t 60 (lambda () (setq pk-runs (1+ pk-runs))))))))

(support-deftest time-a-libfaketime-that-does-not-load-is-an-error
  (support-spec "now: 2031-03-04 09:00")
  (support-write "prefix/lib/faketime/libfaketime.so.1" "damaged")
  (support-expect (support-run :script (list support-proven)
                               :env (list (format "PATH=%s:%s" (expand-file-name "prefix/bin")
                                                  (getenv "PATH"))))
                  1 "`now` has not set the child's clock" "prefix/lib/faketime"))

(support-deftest time-a-freeze-fails-a-limit-although-the-core-is-crowded
  (skip-unless (executable-find "taskset"))
  (let* ((load '(progn (process-lines "taskset" "-pc" (number-to-string (pk-core))
                                      (number-to-string (emacs-pid)))
                       (dotimes (_ 8) (start-process "load" nil "sh" "-c" "while :; do :; done"))))
         (results (support-play
                   '((send-keys :keys "<f5>") (check :expectation "it" :faster_than 0.3)
                     (send-keys :keys "a") (check :expectation "it" :faster_than 30))
                   :init `((defun pk-core ()
                             (let ((line (car (process-lines "sh" "-c" "taskset -pc $$"))))
                               (string-to-number (car (last (split-string line))))))
                           ,load
                           ,(support-on-key '(let ((end (+ (float-time) 1)))
                                               (while (< (float-time) end))))))))
    (should (string-prefix-p "FAILS" (nth 1 results)))))

(provide 'time-test)
;;; time-test.el ends here
