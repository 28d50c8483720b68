;;; bench.el --- Measure llm-test on this machine  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; What `make bench' and `make soak' run.  docs/reference/figures.md has the method.

;;; Code:

(require 'support)

(defconst bench-page
  '((switch-to-buffer "work") (text-mode)
    (dotimes (i 36) (insert (format "row %02d %s\n" i (make-string 60 ?x))))
    (goto-char 1))
  "Forms that fill the screen.")

(defconst bench-upstream-bytes 2409723
  "What upstream's 0.2.2 sends in 40 actions on a full screen.")

(defun bench-median (count function)
  "Return the median of COUNT values of FUNCTION."
  (nth (/ count 2) (sort (cl-loop repeat count collect (funcall function)) #'<)))

(defun bench-seconds (function)
  "Return how long FUNCTION takes."
  (let ((start (float-time)))
    (funcall function)
    (- (float-time) start)))

(defun bench-run (&rest options)
  "Return the median seconds of three green runs with OPTIONS."
  (let ((run (lambda () (support-expect (apply #'support-run options) 0))))
    (bench-median 3 (lambda () (bench-seconds run)))))

(defun bench-actions (count)
  "Return a script of COUNT actions and a pass."
  (append (mapcar (lambda (n) `(type-text :text ,(format "w%d " n))) (number-sequence 1 count))
          `(((check :expectation "typed" :shows ,(format "w%d" count)) ,@support-pass))))

(defun bench-scripts (tests actions)
  "Write a spec with TESTS tests, and return scripts of ACTIONS actions for them."
  (mapcar (lambda (word) (cons word (bench-actions actions))) (support-numbered tests)))

(defun bench-replay ()
  "Return the seconds for one replayed test of ten actions, in a suite of 40."
  (support-expect (support-run :scripts (bench-scripts 40 10) :env '("LLM_TEST_MODE=record")) 0)
  (/ (bench-run :env '("LLM_TEST_MODE=replay")) 40))

(defun bench-graphical-replay ()
  "Return the seconds for a replayed graphical test of ten actions, among 40."
  (let ((scripts (bench-scripts 40 10)))
    (support-write "llm-tests/a.yaml"
                   (concat "display: graphical\n" (support-read "llm-tests/a.yaml")))
    (support-expect (support-run :scripts scripts :env '("LLM_TEST_MODE=record")) 0))
  (/ (bench-run :env '("LLM_TEST_MODE=replay")) 40))

(defun bench-packages ()
  "Return the seconds for a replayed test of a real package, among the examples."
  (let ((examples (expand-file-name "examples/examples.el" support-root))
        (selector "/\\(magit\\|vertico\\|company\\|which-key\\|org\\|dired\\)/")
        (packages (expand-file-name "examples/packages" support-root)))
    (/ (bench-run :env '("LLM_TEST_MODE=replay")
                  :arguments `("-l" ,examples "--eval"
                               ,(format "(ert-run-tests-batch-and-exit %S)" selector)))
       (length (support-scripts packages)))))

(defun bench-mutant ()
  "Return the time for a mutant of steep, over that for a replay of a test of it."
  (copy-directory (expand-file-name "examples/steep" support-root) default-directory nil t t)
  (delete-file "llm-tests/a.yaml")
  (let* ((suite (bench-run :env '("LLM_TEST_MODE=replay")
                           :arguments '("-f" "ert-run-tests-batch-and-exit")))
         (tests (length (support-scripts)))
         ;; The status is 1, since some mutants are unchecked.
         (all (bench-seconds
               (lambda ()
                 (support-expect (support-run :env '("LLM_TEST_MUTANTS=all"
                                                     "LLM_TEST_REPORT_DIR=out")
                                              :arguments '("-f" "llm-test-mutate"))
                                 1 "mutants: "))))
         (tried (with-temp-buffer
                  (insert-file-contents "out/mutation.json")
                  (how-many "\"status\": \"\\(?:Killed\\|Timeout\\|Survived\\)"))))
    (/ (/ all tried) (/ suite tests))))

(defun bench-action ()
  "Return the seconds for one more live action."
  (let ((run (lambda (count)
               (bench-run :script (bench-actions count) :env '("LLM_TEST_SNAPSHOTS=diff")))))
    (/ (- (funcall run 75) (funcall run 5)) 70)))

(defun bench-typing ()
  "Return the seconds for a thousand typed characters."
  (let ((run (lambda (words)
               (bench-run :script `((type-text :text ,(apply #'concat (make-list words "word ")))
                                    ,support-proven)
                          :init '((switch-to-buffer "work") (text-mode) (auto-fill-mode))))))
    (/ (- (funcall run 2001) (funcall run 1)) 10)))

(defun bench-parallel ()
  "Return the time for 16 tests and a slow model, over one test's wait for it."
  (let* ((support-latency 0.5)
         (seconds (bench-run :scripts (bench-scripts 16 5) :env '("LLM_TEST_JOBS=16"))))
    (/ seconds (* support-latency (/ (length support-requests) 16.0)))))

(defun bench-value (form &rest options)
  "Return the value of FORM in a controller with OPTIONS."
  (let* ((arguments (list "--eval" (prin1-to-string `(message "VALUE %S" ,form))))
         (output (support-expect (apply #'support-run :arguments arguments options) 0 "VALUE ")))
    (read (cadr (split-string output "VALUE ")))))

(defun bench-registering ()
  "Return the seconds for registering 200 files."
  (let ((test (format "  - description: |\n      %s\n" (make-string 160 ?x))))
    (dotimes (n 200)
      (support-write (format "many/%d.yaml" n)
                     (format "group: g%d\nsetup: Set up.\ntests:\n%s" n (concat test test test)))))
  (bench-median 5 (lambda ()
                    (bench-value '(car (benchmark-run (llm-test-register-tests "many")))))))

(defun bench-bytes ()
  "Return the bytes sent in 40 actions on a full screen, over upstream's."
  (support-expect (support-run :script (bench-actions 40) :init bench-page
                               :env '("LLM_TEST_SNAPSHOTS=diff"))
                  0)
  (/ (cl-loop for (_ . body) in support-requests sum (length body)) (float bench-upstream-bytes)))

(defun bench-memory ()
  "Print the controller's peak memory for 2,000 steps in a large frame."
  (support-project
    (support-spec "width: 300" "height: 100" "timeout: 900" "init: |"
                  "  (switch-to-buffer \"work\")"
                  "  (dotimes (i 97) (insert (format \"%02d %s\\n\" i (make-string 260 ?x))))"
                  "  (goto-char 1)")
    (support-write "llm-tests/recordings/a/do-as-the-script-says.yaml"
                   (concat "format: 3\nsteps:\n"
                           (cl-loop for n from 1 to 2000
                                    concat (if (zerop (% n 25))
                                               "- send-keys: C-n\n"
                                             "- type-text: a\n"))
                           "- {check: typed, shows: aaa}\nverdict: passed\n"))
    (let ((peak '(progn (ert-run-tests-batch)
                        (with-temp-buffer
                          (insert-file-contents "/proc/self/status")
                          (re-search-forward "VmHWM:")
                          (/ (read (current-buffer)) 1024)))))
      (pcase-dolist (`(,mode ,target) '(("update" 357) ("replay" 194)))
        (princ (format "%5d MB at most in the controller, to %s 2,000 steps (target %d)\n"
                       (bench-value peak :env (list (concat "LLM_TEST_MODE=" mode)))
                       mode target))))))

(defvar bench-explorer-lisp nil
  "A form that the explorer's controller evaluates first.")

(defun bench-copy-markdown-mode ()
  "Make Debian's markdown-mode the project's one library, with no spec."
  (copy-file (car (file-expand-wildcards
                   "/usr/share/emacs/site-lisp/elpa-src/markdown-mode-*/markdown-mode.el"))
             "markdown-mode.el" t)
  (delete-directory "llm-tests" t))

(defun bench-exploration (form &rest env)
  "Explore the project with ENV.
Return the value of FORM at the exit, and then the places of the findings."
  (let* ((hook `(add-hook 'kill-emacs-hook
                          (lambda ()
                            (let-alist (process-attributes (emacs-pid))
                              (message "VALUE %S" ,form)))))
         (run (support-run :env `(,@env "LLM_TEST_SEED=1")
                           :arguments `("--eval" ,(format "(progn %S %S)" hook bench-explorer-lisp)
                                        "-f" "llm-test-explore"))))
    (cons (read (cadr (split-string (cadr run) "VALUE ")))
          (mapcar (lambda (line) (car (split-string line ": ")))
                  (seq-filter (lambda (line) (string-prefix-p "markdown-mode.el:" line))
                              (split-string (cadr run) "\n"))))))

(defun bench-explorer-beside-another ()
  "Print the explorer's CPU time against that of the built checkout in OTHER."
  (support-project
    (bench-copy-markdown-mode)
    (let ((sides `((,(expand-file-name "lisp" (getenv "OTHER")) 0) (,support-lisp 0))))
      (dolist (seed '(1 2 3))
        (dolist (side sides)
          (pcase-let* ((support-lisp (car side))
                       (`(,cpu . ,places)
                        (bench-exploration '(+ (float-time .time) (float-time .ctime))
                                           "LLM_TEST_ACTIONS=1000"
                                           (format "LLM_TEST_SEED=%d" seed))))
            (cl-incf (cadr side) cpu)
            (princ (format "%5.1f s with seed %d in %s: %s\n" cpu seed (car side) places)))))
      (princ (format "%5.2f of the other's CPU time (target 0.4)\n"
                     (/ (cadr (cadr sides)) (cadr (car sides))))))))

(defconst bench-before-shrinking
  '(advice-add 'llm-test--start-task :filter-args
               (lambda (arguments)
                 (let ((on-notice (nth 2 arguments)))
                   (setf (nth 2 arguments)
                         (lambda (kind value)
                           (when (and (stringp value) (string-search "shrunk" value))
                             (kill-emacs))
                           (funcall on-notice kind value)))
                   arguments)))
  "A form that ends an exploration when its budget is spent.")

(defun bench-exploring ()
  "Print the explorer's speed and size on markdown-mode, and their targets."
  (support-project
    (bench-copy-markdown-mode)
    (let ((seconds (car (bench-exploration '(float-time .etime))))
          (until-shrinking (lambda (form actions)
                             (let ((bench-explorer-lisp bench-before-shrinking))
                               (car (bench-exploration form
                                                       (format "LLM_TEST_ACTIONS=%d" actions))))))
          (usage '(list (+ (float-time .time) (float-time .ctime)) (/ .rss 1024))))
      (pcase-let ((`(,cpu ,small) (funcall until-shrinking usage 2000))
                  (`(,_ ,large) (funcall until-shrinking usage 20000)))
        (princ (format "%5.0f explored actions for each CPU second (target 100)
%5.0f s for the default exploration, with shrinking (target 90)
%5d MB in the controller after 2,000 actions, and %d after 20,000 (target: no growth)\n"
                       (/ 2000 cpu) seconds small large))))))

(defun bench-floor ()
  "Return the median seconds that a bare batch Emacs takes."
  (let ((run (lambda () (call-process support-emacs nil nil nil "-Q" "--batch" "--eval" "nil"))))
    (bench-median 15 (lambda () (bench-seconds run)))))

(defun bench-ratios ()
  "Print each ratio and its target."
  (let ((gc-cons-threshold 200000000))
    (princ (format "Emacs %s, floor %.0f ms\n" emacs-version (* 1000 (bench-floor))))
    (pcase-dolist (`(,measure ,in-floors ,target ,unit)
                   `((bench-replay t 1.15 "floors for a replayed test of 10 actions")
                     ,@(and (fboundp 'x-export-frames)
                            '((bench-graphical-replay t 4 "floors for a graphical one")))
                     (bench-packages t 6 "floors for a replayed test of Magit, Org and the like")
                     (bench-mutant nil 1.5 "times a replayed test of steep, for one of its mutants")
                     (bench-action t 0.12 "floors for one more live action")
                     (bench-typing t 5 "floors for 1,000 typed characters")
                     (bench-parallel
                      nil 1.75 "times one test's wait, for 16 tests and a model that takes 0.5 s")
                     (bench-registering t 1 "floors to register 200 files")
                     (bench-bytes nil 0.45 "of upstream's bytes in 40 actions on a full screen")))
      (let ((ratio (/ (support-project (funcall measure)) (if in-floors (bench-floor) 1))))
        (princ (format "%5.2f %s (target %s%s)\n"
                       ratio unit target (if (> ratio target) ", MISSED" "")))))
    (bench-memory)
    (bench-exploring)))

(defconst bench-observed-run
  '(let* ((status (lambda (field)
                    (with-temp-buffer
                      (insert-file-contents "/proc/self/status")
                      (re-search-forward (concat field ":\\s-*\\([0-9]+\\)"))
                      (string-to-number (match-string 1)))))
          (child-p (lambda (pid) (eq (alist-get 'ppid (process-attributes pid)) (emacs-pid))))
          (look (lambda ()
                  (garbage-collect)
                  (list :threads (funcall status "Threads")
                        :descriptors (length (directory-files "/proc/self/fd"))
                        :processes (seq-count child-p (list-system-processes))
                        :folders (length (file-expand-wildcards "/tmp/llm-test-??????"))
                        :megabytes (/ (funcall status "VmRSS") 1024))))
          (before (progn (llm-test-register-tests "llm-tests") (funcall look)))
          (start (float-time))
          (cpu (float-time (get-internal-run-time)))
          (stats (let ((inhibit-message t)) (ert-run-tests t #'ignore))))
     (list :passed (ert-stats-completed-expected stats)
           :ms-per-test (round (* 1000 (- (float-time) start)) (ert-stats-total stats))
           :cpu-percent (round (* 100 (- (float-time (get-internal-run-time)) cpu))
                               (- (float-time) start))
           :peak-megabytes (/ (funcall status "VmHWM") 1024)
           :before before :after (funcall look)))
  "A form that runs the tests, and says what the controller held before and after.")

(defun bench-soak ()
  "Print what a controller uses in long runs and while it waits.  Linux only."
  (pcase-dolist (`(,tests ,jobs ,latency) '((100 4 0) (1000 4 0) (100 16 0) (16 16 5)))
    (support-project
      (let ((support-latency latency))
        (princ (format "%d tests, %d jobs, a model that takes %d s:\n  %S\n" tests jobs latency
                       (bench-value bench-observed-run :scripts (bench-scripts tests 3)
                                    :env (list (format "LLM_TEST_JOBS=%d" jobs)))))))))

(provide 'bench)
;;; bench.el ends here
