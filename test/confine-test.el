;;; confine-test.el --- What a confined child can and cannot do  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Each refusal is tried on a file, a process or a listener that the test has
;; made, and also without confinement, where the same Lisp must succeed.

;;; Code:

(require 'support)

(defun confine-test-evaluate (forms &optional confine &rest options)
  "Return the value of each of FORMS in a child, or `refused' for an error.
CONFINE is the setting, if there is one, and OPTIONS are those of `support-run'."
  (mapcar (lambda (result) (if (string-prefix-p "ERROR" result) 'refused (read result)))
          (apply #'support-play
                 (mapcar (lambda (form) `(eval-elisp :code ,(prin1-to-string form))) forms)
                 :env (list (concat "LLM_TEST_CONFINE=" confine))
                 options)))

(defun confine-test-refused (&rest forms)
  "Fail unless each of FORMS is refused when confined, and only then."
  (let ((refusals (mapcar (lambda (_) 'refused) forms)))
    (should (equal (confine-test-evaluate forms) refusals))
    (should-not (memq 'refused (confine-test-evaluate forms "0")))))

(defun confine-test-shell (&rest words)
  "Return a form that runs the shell command of WORDS, and signals if that fails."
  `(process-lines "sh" "-c" ,(string-join words " ")))

(defun confine-test-decoy ()
  "Write a file in the controller's home folder, and return its name."
  (support-write "home/decoy" "private")
  (expand-file-name "home/decoy"))

(defun confine-test-listening (function &rest arguments)
  "Call FUNCTION with the service of a server that is made with ARGUMENTS."
  (let ((server (apply #'make-network-process :name "decoy" :server t :noquery t arguments)))
    (unwind-protect (funcall function (process-contact server :service))
      (delete-process server))))

(support-deftest confine-files-outside-cannot-be-read
  (support-need-landlock 2)
  (let ((decoy (confine-test-decoy)))
    (confine-test-refused `(insert-file-contents ,decoy)
                          `(directory-files ,(file-name-directory decoy))
                          `(progn (make-symbolic-link ,decoy "link") (insert-file-contents "link"))
                          `(add-name-to-file ,decoy "hard")
                          (confine-test-shell "cat" decoy)
                          (confine-test-shell (format "cat /proc/%d/environ >x" (emacs-pid))))))

(support-deftest confine-files-outside-cannot-be-changed
  (support-need-landlock 3)
  (let ((decoy (confine-test-decoy)))
    (confine-test-refused `(write-region "x" nil ,decoy)
                          `(write-region "x" nil ,(expand-file-name "llm-tests/new"))
                          `(make-directory ,(expand-file-name "made"))
                          `(process-lines "perl" "-e" "truncate(shift, 0) or die" ,decoy)
                          `(rename-file ,decoy "moved"))))

(support-deftest confine-no-process-outside-is-signalled
  (support-need-landlock 6)
  (let ((decoy (make-process :name "decoy" :command '("sleep" "600") :noquery t)))
    (unwind-protect
        (confine-test-refused (confine-test-shell (format "kill -CONT %d" (process-id decoy))))
      (delete-process decoy))))

(support-deftest confine-tcp-needs-allow-network
  (support-need-landlock 2)
  (confine-test-listening
   (lambda (port)
     (let ((connect `(processp (open-network-stream "c" nil "127.0.0.1" ,port))))
       (confine-test-refused connect '(processp (make-network-process
                                                 :name "s" :server t :host "127.0.0.1" :service t)))
       (support-spec "allow-network: true")
       (should (equal (confine-test-evaluate (list connect)) '(t)))))
   :host "127.0.0.1" :service t))

(support-deftest confine-udp-is-refused
  (support-need-landlock 2)
  (confine-test-listening
   (lambda (port)
     (confine-test-refused
      `(process-send-string
        (make-network-process :name "c" :type 'datagram :host "127.0.0.1" :service ,port) "x")))
   :type 'datagram :host "127.0.0.1" :service t :filter #'ignore))

(support-deftest confine-sockets-outside-are-refused-even-with-the-network
  (support-need-landlock 9)
  (support-spec "allow-network: true")
  (dolist (name (list (expand-file-name "socket") (concat "\0" default-directory)))
    (confine-test-listening
     (lambda (_)
       (confine-test-refused
        `(processp (make-network-process :name "c" :family 'local
                                         :service (string ,@(string-to-list name))))))
     :family 'local :service name)))

(support-deftest confine-ordinary-work-goes-on
  (support-need-landlock 2)
  (support-write "llm-tests/data" "beside the spec")
  (support-write "repos/linked.el" "(provide 'linked)")
  (let ((installed (make-temp-file "installed" t)))
    (unwind-protect
        (progn
          (make-symbolic-link (expand-file-name "repos/linked.el") (concat installed "/linked.el"))
          (should (equal (confine-test-evaluate
                          `((progn (rename-file (make-temp-file "a") "~/a") t)
                            (cadr (insert-file-contents ,(expand-file-name "llm-tests/data")))
                            (require 'linked)
                            (stringp (process-tty-name (start-process "cat" nil "cat")))
                            (signal-process "cat" 'kill))
                          "1" :keywords (list :extra-load-path installed))
                         '(t 15 linked t 0))))
      (delete-directory installed t))))

(support-deftest confine-dependency-may-be-links-but-the-projects-links-stay-inside
  (support-need-landlock 2)
  (let ((outside (file-name-as-directory (make-temp-file "repos" t))))
    (unwind-protect
        (let ((links '((".build/dep/dep.el" . "dep.el") (".build/dep/data/words" . "words")
                       (".build/dep/snippets" . "snippets") ("lisp/own.el" . "secret.el"))))
          (dolist (file '("dep.el" "words" "snippets/one" "secret.el"))
            (support-write (concat outside file) "four"))
          (pcase-dolist (`(,link . ,target) links)
            (make-directory (file-name-directory link) t)
            (make-symbolic-link (concat outside target) link))
          (should (equal (confine-test-evaluate
                          (mapcar (lambda (file)
                                    `(cadr (insert-file-contents ,(expand-file-name file))))
                                  '(".build/dep/dep.el" ".build/dep/data/words"
                                    ".build/dep/snippets/one" "lisp/own.el"))
                          "1" :keywords '(:extra-load-path (".build/dep" "lisp")))
                         '(4 4 4 refused))))
      (delete-directory outside t))))

(support-deftest confine-emacs-may-have-its-libraries-outside-its-prefix
  (support-need-landlock 2)
  (support-write "library.c" "int zero(void) { return 0; }")
  (support-write "main.c" (format "#include <unistd.h>
int zero(void);
int main(int count, char **words) { words[zero()] = %S; return execv(words[0], words); }"
                                  support-emacs))
  (should (zerop (call-process-shell-command
                  "mkdir -p emacs/bin cellar/lib \
&& cc -shared -fPIC library.c -o cellar/lib/libz0.so \
&& cc main.c -o emacs/bin/emacs -Lcellar/lib -lz0 -Wl,-rpath,$PWD/cellar/lib")))
  (should (equal (confine-test-evaluate
                  '((+ 1 2)) "1"
                  :lisp `((setq llm-test-emacs-executable ,(expand-file-name "emacs/bin/emacs")
                                llm-test-readable '(,(expand-file-name "../.." support-emacs)))))
                 '(3))))

(support-deftest confine-more-can-be-made-readable-but-not-writable
  (support-need-landlock 2)
  (let* ((decoy (confine-test-decoy))
         (steps (mapcar (lambda (form) `(eval-elisp :code ,(prin1-to-string form)))
                        `((cadr (insert-file-contents ,decoy)) (write-region "x" nil ,decoy)))))
    (should (equal (support-statuses
                    (support-play steps :env '("LLM_TEST_CONFINE=1" "LLM_TEST_READABLE=home")))
                   '("7" "ERROR")))
    (support-expect (support-run :env '("LLM_TEST_READABLE=hom"))
                    1 "LLM_TEST_READABLE names hom, which does not exist")))

(support-deftest confine-holds-in-a-graphical-frame-and-after-a-restart
  (support-need-landlock 2)
  (support-need-x)
  (support-spec "display: graphical")
  (let* ((decoy (confine-test-decoy))
         (link (lambda (name)
                 `(eval-elisp :code ,(format "(make-symbolic-link %S \"~/../%s\" t)" decoy name))))
         (results (support-play `(,@(mapcar link '("stderr" "Xauthority" "pid")) (restart-emacs)
                                  (eval-elisp :code ,(format "(insert-file-contents %S)" decoy)))
                                :env '("LLM_TEST_CONFINE=1"))))
    (should (string-search "Permission denied" (nth 4 results)))
    (should (equal (support-read decoy) "private"))))

(support-deftest confine-copy-takes-nothing-from-outside-the-project
  (support-need-landlock 2)
  (let ((outside (make-temp-file "decoy" nil nil "private")))
    (unwind-protect
        (progn
          (support-write "data/own" "own")
          (support-spec "copy: {data: ../data}")
          (should (equal (confine-test-evaluate '((file-exists-p "data/own"))) '(t)))
          (make-symbolic-link outside "data/link")
          (support-expect (support-run :script (list support-proven) :env '("LLM_TEST_CONFINE=1"))
                          1 (concat "`copy` takes " outside)))
      (delete-file outside))))

(support-deftest confine-the-projects-hidden-files-need-to-be-named
  (support-need-landlock 2)
  (dolist (file '(".env" ".git/config" "open" "data/.keep"))
    (support-write file "four"))
  (let ((forms (mapcar (lambda (file) `(cadr (insert-file-contents ,(expand-file-name file))))
                       '(".env" ".git/config" "open" "data/.keep"))))
    (should (equal (confine-test-evaluate forms) '(refused refused 4 4)))
    (should (equal (confine-test-evaluate forms nil :lisp '((setq llm-test-readable '(".env"))))
                   '(4 refused 4 4))))
  (support-spec "copy: {key: ../.env}")
  (support-expect (support-run :script (list support-proven)) 1 "`copy` takes"))

(support-deftest confine-shared-memory-can-be-made-but-not-listed
  (support-need-landlock 2)
  (let ((file (make-temp-name "/dev/shm/llm-test-")))
    (should (equal (confine-test-evaluate
                    `((progn (write-region "four" nil ,file)
                             (prog1 (cadr (insert-file-contents ,file)) (delete-file ,file)))
                      (directory-files "/dev/shm")))
                   '(4 refused)))))

(support-deftest confine-zones-may-be-in-a-folder-of-the-users
  (make-directory "home/zones" t)
  (skip-unless (ignore-errors (copy-file "/usr/share/zoneinfo/Asia/Tokyo" "home/zones/Mine") t))
  (support-holds '((check :expectation "zone" :elisp "(= (car (current-time-zone)) 32400)"))
                 :env (list "TZ=Mine" (concat "TZDIR=" (expand-file-name "home/zones")))))

(support-deftest confine-red-test-names-what-was-denied-and-nothing-else
  (support-need-landlock 2)
  (let* ((decoy (confine-test-decoy))
         (library (expand-file-name "home/closed/library.el"))
         (run (lambda (form)
                (support-run :script `((eval-elisp :code ,(format "(ignore-errors %S nil)" form))
                                       (fail-test :reason "No"))))))
    (support-write library "")
    (set-file-modes decoy #o755)
    (call-process "git" nil nil nil "init")
    (pcase-dolist (`(,form . ,words)
                   `(((insert-file-contents ,decoy) ,(concat "reading " decoy) "LLM_TEST_READABLE")
                     ((shell-command-to-string ,(concat "cat " decoy)) ,(concat "reading " decoy))
                     ((call-process ,decoy nil t) ,(concat "reading " decoy))
                     ((let ((default-directory ,default-directory))
                        (shell-command-to-string "git log"))
                      ,(concat "reading " (expand-file-name ".git")))
                     ((load ,library) ,(concat "reading " library))
                     ((write-region "" nil ,(expand-file-name "new")) "changing " "CONFINE=0")
                     ((open-network-stream "c" nil "127.0.0.1" 9) "allow-network")))
      (apply #'support-expect (funcall run form) 1 words))
    (let ((own '(progn (write-region "" nil "a") (set-file-modes "a" 0)
                       (insert-file-contents "a"))))
      (should-not (string-search "confined" (support-expect (funcall run own) 1)))))
  (support-expect (support-run :env '("LLM_TEST_CONFINE=maybe")) 1 "LLM_TEST_CONFINE is \"maybe\""))

(defconst confine-test-without-landlock "#!/usr/bin/perl
my $filter = pack '(SCCL)4', 0x20,0,0,0, 0x15,0,1,444, 6,0,0,0x50026, 6,0,0,0x7fff0000;
my $program = pack 'Sx6p', 4, $filter;
syscall(%1$d, 38, 1, 0, 0, 0) == 0 && syscall(%1$d, 22, 2, $program) == 0 or die $!;
exec %2$S, @ARGV;"
  "A script in which seccomp answers Landlock's first call with ENOSYS.
It takes the number of prctl, and the program to run.")

(support-deftest confine-kernel-that-cannot-runs-only-the-maintainers-steps-unasked
  (let ((prctl (cond ((string-match-p "x86_64.*linux" system-configuration) 157)
                     ((string-match-p "aarch64.*linux" system-configuration) 167)
                     (t (ert-skip "The number of prctl is not known here")))))
    (support-write "emacs" (format confine-test-without-landlock prctl support-emacs))
    (set-file-modes "emacs" #o755))
  (let* ((support-emacs (expand-file-name "emacs"))
         (scripts (mapcar (lambda (word) (list word support-proven)) (support-numbered 2)))
         (run (lambda (setting) (support-run :scripts scripts :env (list setting))))
         (output (support-expect (funcall run "LLM_TEST_CONFINE=auto") 0)))
    (should (= (length (split-string output "children run unconfined")) 2))
    (support-expect (funcall run "LLM_TEST_CONFINE=1") 1 "cannot be confined" "2 unexpected")
    (support-expect (funcall run "LLM_TEST_CONFINE=") 1 "A model would run code" "2 unexpected")
    (should-not support-requests)
    (support-expect (support-run :scripts scripts :env '("LLM_TEST_MODE=auto" "LLM_TEST_CONFINE=0"))
                    0)
    (should-not (string-search "confine" (support-expect (funcall run "LLM_TEST_MODE=auto") 0)))
    (dolist (command '("llm-test-explore" "llm-test-mutate"))
      (support-expect (support-run :arguments (list "-f" command)) 2 "LLM_TEST_CONFINE=0"))
    (let* ((interactively '(lambda (function) (let (noninteractive) (funcall function))))
           (lisp `((advice-add 'y-or-n-p :override (lambda (_) (message "Asked")))
                   (advice-add 'llm-test--confine-p :around ,interactively)))
           (output (support-expect (support-run :scripts scripts :lisp lisp) 0)))
      (should (= (length (split-string output "Asked")) 2)))))

(provide 'confine-test)
;;; confine-test.el ends here
